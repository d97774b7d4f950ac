// Package kernwright is the root of a library of kernel machines in pure Go.
//
// Package data reads files, kernel describes a kernel, svm trains, model
// predicts, saves and loads, metric scores, and rkhs answers questions about a
// kernel's function space.
package kernwright
