package slurm

import (
	"cmp"
	"os"
	"strconv"
)

// Allocation returns the processors and the bytes of memory that Slurm has given to this
// process. Each is 0 outside a job, or where Slurm sets no limit.
func Allocation() (threads int, memory int64) {
	number := func(name string) int64 {
		n, err := strconv.ParseUint(os.Getenv(name), 10, 30)
		if err != nil {
			return 0
		}
		return int64(n)
	}
	// This is set only on a job's own node, unlike those that salloc leaves in a shell.
	onNode := number("SLURM_CPUS_ON_NODE")
	if onNode == 0 {
		return 0, 0
	}
	own := min(cmp.Or(number("SLURM_CPUS_PER_TASK"), onNode), onNode)
	mebibytes := cmp.Or(number("SLURM_MEM_PER_NODE"), min(number("SLURM_MEM_PER_CPU")*onNode, 1<<30))
	if number("SLURM_STEP_NUM_TASKS") > 1 { // under srun, tasks share the node
		own = min(cmp.Or(number("SLURM_CPUS_PER_TASK"), 1), onNode)
		mebibytes = mebibytes * own / onNode
	}
	return int(own), mebibytes << 20
}
