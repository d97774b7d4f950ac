// Package libsvmfile reads and writes the syntax of LIBSVM's text files: rows of
// data, models, and svm-scale's ranges. It knows nothing of what they are for.
package libsvmfile
