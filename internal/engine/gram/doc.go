// Package gram computes kernel matrices. It offers three interfaces, whose
// operations are coarse enough for any device to implement:
//
//   - A [Source] opens the solver's matrix on some groups of the training rows.
//   - An [Operator] multiplies a kernel matrix by vectors, and gives its rows,
//     quadratic forms and moments.
//   - An [Evaluator] computes a model's outputs.
//
// A [Plan] and a [Host] implement them on the processor, and package gramtest
// checks any implementation against the scalar kernel. A [Network] and a [Multiplier]
// serve the fitting of atoms by gradient descent, on the processor only.
//
// On the processor, all values come in blocks. An arithmetic, which is one map at one
// precision, compares a panel of rows, one in each vector lane, with a few query rows:
// a pairwise pass gives distances or dot products, and further passes map them to
// values. A geometry says which arithmetics suit a set of rows. On one instruction
// set a value depends only on its two rows, and sums are taken in a fixed order, so
// neither the cache nor the threads can change a result. The solver's products under a
// Gaussian on short rows alone need no blocks: see gaussianMatrix.
package gram
