// Package libsvmfile reads and writes the syntax of LIBSVM's text files: rows of
// data, and models. It knows nothing of what they are for.
package libsvmfile
