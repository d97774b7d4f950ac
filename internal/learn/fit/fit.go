// Package fit trains support vector machines on a prepared problem.
//
// A [Session] puts a kernel on the problem, and keeps its values for any number
// of trials. A [Trial] gives the costs and the rows to hold out. It becomes one
// dual for each pair of classes, or one for all the rows, in the form that
// package smo solves. The [Solution] has an [Output] for each dual. It makes a
// model, and the next trial can start from it.
//
// A thousand classes make half a million duals. They are therefore solved in batches and
// packed into a table, and those of small classes go by tiles, in a workspace that is reused.
package fit
