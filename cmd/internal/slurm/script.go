package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The names of the files that jobs leave. The arguments may be sbatch's patterns or the
// shell's variables.

func shardLog(shard, job string) string { return "shard-" + shard + "-job-" + job + ".log" }
func mergeLog(job string) string        { return "merge-job-" + job + ".log" }

func shardMark(shard string, shards int) string {
	return fmt.Sprintf("shard-%s-of-%d.done", shard, shards)
}
func mergeMark(shards int) string { return fmt.Sprintf("merge-of-%d.done", shards) }

// outputPattern returns the --output for a log. A backslash would turn off sbatch's
// patterns, so under such a folder the script opens its log itself.
func outputPattern(folder, log string) string {
	if strings.Contains(folder, `\`) {
		return os.DevNull
	}
	return filepath.Join(strings.ReplaceAll(folder, "%", "%%"), log)
}

// quote writes words for sh, on one line: sbatch refuses a script with DOS line ends, and
// would read a line that starts with #PBS as options. Nor can they be the script's
// arguments, among which sbatch takes ":" for its own.
func quote(words ...string) string {
	escape := strings.NewReplacer(`'`, `'\''`, "\n", `'"$lf"'`, "\r", `'"$cr"'`)
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + escape.Replace(word) + "'"
	}
	return strings.Join(quoted, " ")
}

func (s *submission) preamble(log string) string {
	script := fmt.Sprintf(`#!/bin/sh
set -e
lf='
'
cr=$(printf '\r')
folder=%s
`, quote(s.batch.Folder))
	if outputPattern(s.batch.Folder, log) == os.DevNull {
		script += `exec >"$folder/` + log + "\" 2>&1\n"
	}
	return script + "cd " + quote(s.workingFolder) + "\n"
}

func (s *submission) shardScript() string {
	const shard = "${SLURM_ARRAY_TASK_ID}"
	return s.preamble(shardLog(shard, "${SLURM_ARRAY_JOB_ID}")) + fmt.Sprintf(`%s --shard "%s/%d"
: >"$folder/%s"
`, quote(s.batch.Shard...), shard, s.batch.Shards, shardMark(shard, s.batch.Shards))
}

// mergeScript lists the folder first, which makes a shared file system look for the marks afresh.
func (s *submission) mergeScript() string {
	return s.preamble(mergeLog("${SLURM_JOB_ID}")) + fmt.Sprintf(`ls "$folder" >/dev/null
failed= shard=0
while [ $((shard += 1)) -le %[1]d ]; do
	[ -e "$folder/%[2]s" ] || failed="$failed $shard"
done
if [ -n "$failed" ]; then
	echo "nothing was merged, as these of the %[1]d shards failed:$failed; submitting again runs only them" >&2
	exit 1
fi
%[3]s
: >"$folder/%[4]s"
`, s.batch.Shards, shardMark("${shard}", s.batch.Shards), quote(s.batch.Merge...), mergeMark(s.batch.Shards))
}
