// Package quadrature replaces a wide weighted sum of features by a few atoms
// (Sonoda, "Fast Approximation and Estimation Bounds of Kernel Quadrature for
// Infinitely Wide Models", 2020).
//
// # On tables
//
// [Grow] fits a small model straight from data, and [Compress] shrinks a trained
// one. [Thin] picks weighted rows that stand for a whole table, and [Compare]
// measures how far two tables are apart.
//
// # On measures
//
// A [Measure] puts weights on points v, and with a [Feature] phi it is the network
//
//	S[mu](x) = sum_j w_j phi(x; v_j).
//
// Under a [Kernel] on the points, measures have an [Inner] product and a
// distance, the [MMD]. [Greedy] builds a small measure that is close to a [Target]:
//
//   - [MeasureTarget], a known measure;
//   - [DataTarget], the responses of a regression (the paper's UKQ);
//   - [WaveTarget] and [NeuronTarget], a [KernelRidge] fit (its EKQ).
//
// The paper's baseline (SIR) takes a [Density], such as the [Ridgelet] transform,
// through [Density.Sample] and [Resample]. [Refit] gives any points their best weights.
//
// Weights may be real, complex or vectors, and inner products conjugate their
// first argument. Results do not depend on the number of threads; calls that
// have no setting for it use every core.
package quadrature

// This package has the public names, their documentation and the checks of a caller's
// input. The work is done under internal, where each package imports only those above it:
//
//	cplx, distinct, random      complex vectors; equal rows; random points and indices
//	measure                     weighted points, and the sums of a kernel over them
//	closedform, greedy, norms   targets by a formula; the greedy rules; a model's norms
//	coreset, paper              Thin and Compare; UKQ, EKQ and SIR on a table
//	compress, grow              Compress; Grow
