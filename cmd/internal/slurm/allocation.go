package slurm

import (
	"cmp"
	"os"
	"strconv"
)

// countBits bounds a count, so that neither the product of two nor a size in bytes overflows.
const countBits = 30

// Allocation returns the processors and the bytes of memory that Slurm has given to this
// process. Each is 0 outside a job, or where Slurm sets no limit.
func Allocation() (threads int, memory int64) {
	const mebibyte = 1 << 20
	// This is set only on a job's own node, unlike those that salloc leaves in a shell.
	onNode := count("SLURM_CPUS_ON_NODE")
	if onNode == 0 {
		return 0, 0
	}
	perTask := min(count("SLURM_CPUS_PER_TASK"), onNode)
	mebibytes := count("SLURM_MEM_PER_NODE")
	if mebibytes == 0 {
		mebibytes = min(count("SLURM_MEM_PER_CPU")*onNode, 1<<countBits)
	}
	if count("SLURM_STEP_NUM_TASKS") > 1 { // under srun, tasks share the node
		own := cmp.Or(perTask, 1)
		return int(own), mebibytes * own / onNode * mebibyte
	}
	return int(cmp.Or(perTask, onNode)), mebibytes * mebibyte
}

// count returns the value of an environment variable, or 0 if it is not a plausible count.
func count(variable string) int64 {
	n, err := strconv.ParseUint(os.Getenv(variable), 10, countBits)
	if err != nil {
		return 0
	}
	return int64(n)
}
