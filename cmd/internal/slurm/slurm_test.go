//go:build unix

package slurm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// awkward is text that a shell, sbatch or its file patterns might take for their own.
var awkward = []string{
	"a b", `it's "$HOME" ` + "`id`", "100%a %j", "x\n#SBATCH --hold\n#PBS -h\r\n", ":", "", "*", `\n\`,
}

// A fake has an sbatch, an squeue, an scancel and an scontrol that read and write files in a folder.
type fake struct {
	t      *testing.T
	folder string
}

func newFake(t *testing.T) fake {
	f := fake{t: t, folder: t.TempDir()}
	t.Setenv("PATH", f.folder+":"+os.Getenv("PATH"))
	t.Setenv("FAKE", f.folder)
	f.write("last", "10")
	f.write("queue", "")
	f.write("cancelled", "")
	f.program("sbatch", `
		job=$(($(cat last) + 1))
		echo $job >last
		printf '%s\0' "$@" >$job.args
		cat >$job.sh
		echo "$job$CLUSTER"`)
	f.program("squeue", `echo "$@" >asked; [ -n "$SQUEUE_STATES" ] || cat queue`)
	f.program("scancel", `echo "$@" >>cancelled`)
	f.program("scontrol", "echo 'ClusterName             = home'")
	return f
}

func (f fake) write(name, text string) {
	testkit.Must(0, os.WriteFile(filepath.Join(f.folder, name), []byte(text), 0o700))
}

func (f fake) read(name string) string {
	return strings.TrimSpace(string(testkit.Must(os.ReadFile(filepath.Join(f.folder, name)))))
}

func (f fake) program(name, body string) { f.write(name, "#!/bin/sh\ncd \"$FAKE\"\n"+body+"\n") }

// wantArgs checks what sbatch was given for a job, after --parsable and --output.
func (f fake) wantArgs(job string, want ...string) {
	f.t.Helper()
	got := strings.Split(strings.TrimSuffix(f.read(job+".args"), "\x00"), "\x00")[2:]
	if !slices.Equal(got, want) {
		f.t.Errorf("job %s has the options %q, want %q", job, got, want)
	}
}

// run runs a task's script as a node would.
func (f fake) run(t Task) {
	job, index, _ := strings.Cut(t.Job, "_")
	command := exec.Command("sh", filepath.Join(f.folder, job+".sh"))
	command.Env = append(os.Environ(), "SLURM_JOB_ID="+job, "SLURM_ARRAY_JOB_ID="+job, "SLURM_ARRAY_TASK_ID="+index)
	output, _ := command.CombinedOutput() // some tasks are meant to fail
	if len(output) > 0 {
		testkit.Must(0, os.WriteFile(t.Log, output, 0o600))
	}
}

// batch has commands that add their arguments to the file "ran", in a new current folder.
// A shard fails while there is a file such as "break-2".
func batch(t *testing.T, folder string, shards int) Batch {
	here := filepath.Join(t.TempDir(), folder)
	testkit.Must(0, os.Mkdir(here, 0o700))
	t.Chdir(here)
	const script = `
		for last; do :; done
		if [ -e "break-${last%/*}" ]; then
			printf 'at work\nout of luck\n' >&2
			exit 3
		fi
		printf '%s\n' "$(printf '[%s]' "$0" "$@")" >>ran`
	return Batch{
		Folder: "work",
		Shards: shards,
		Shard:  append([]string{"sh", "-c", script, "shard"}, awkward...),
		Merge:  []string{"sh", "-c", script, "merge"},
	}
}

func breakShard(shard int) (mend func()) {
	name := fmt.Sprint("break-", shard)
	testkit.Must(0, os.WriteFile(name, nil, 0o600))
	return func() { testkit.Must(0, os.Remove(name)) }
}

// wantRuns checks that each shard ran once with its arguments whole, and then the merge.
func wantRuns(t *testing.T, shards int) {
	t.Helper()
	ran := string(testkit.Must(os.ReadFile("ran")))
	rest := ran
	for i := range shards {
		line := fmt.Sprintf("[shard][%s][--shard][%d/%d]\n", strings.Join(awkward, "]["), i+1, shards)
		rest = strings.Replace(rest, line, "", 1)
	}
	if rest != "[merge]\n" || !strings.HasSuffix(ran, rest) {
		t.Errorf("these ran:\n%s", ran)
	}
}

func wantLines(t *testing.T, s Status, want ...string) {
	t.Helper()
	for _, line := range want {
		if !slices.ContainsFunc(s.Lines(), func(got string) bool { return strings.HasPrefix(got, line) }) {
			t.Errorf("no line starts with %q in\n%s", line, strings.Join(s.Lines(), "\n"))
		}
	}
}

func TestOnlyFailedShardsAreResubmitted(t *testing.T) {
	f := newFake(t)
	b := batch(t, strings.Join(awkward, ""), 6)
	t.Setenv("SQUEUE_STATES", "running")
	b.Options = []string{"--time=5", "--array=%2", "-dafterok:1", "--comment=a b"}
	first := testkit.Must(b.Submit(t.Context()))
	wantLines(t, first, "shards 1-6 of 6: submitted as job 11", "merge: submitted as job 12")
	f.wantArgs("11", "--job-name=kernwright", "--array=1-6%2", "--time=5", "-dafterok:1", "--comment=a b")
	f.wantArgs("12", "--job-name=kernwright-merge", "--dependency=afterany:11", "--time=5", "--comment=a b")

	// One succeeds, one fails and is forgotten, one times out, and three are yet to end.
	mend := breakShard(2)
	f.run(first.Shards[0])
	f.run(first.Shards[1])
	f.write("queue", "11_3|TIMEOUT|TimeLimit\n11_4|SUSPENDED|None\n"+
		"11_5|RUNNING|None\n11_6|PENDING|Resources\n12|PENDING|Dependency\n")
	seen := testkit.Must(Look(t.Context(), b.Folder))
	wantLines(t, seen,
		"shard 2/6 failed in job 11_2: out of luck",
		"  see work/shard-2-job-11.log",
		"shard 3/6 failed in job 11_3: TIMEOUT",
		"shard 1 of 6: done",
		"shards 2-3 of 6: failed",
		"shards 4-5 of 6: running as job 11",
		"shard 6 of 6: queued as job 11 (Resources)")

	second := testkit.Must(b.Submit(t.Context()))
	wantLines(t, second,
		"shard 2/6 failed in job 11_2: out of luck",
		"shards 2-3 of 6: resubmitted as job 13",
		"merge: submitted as job 14")
	f.wantArgs("13", "--job-name=kernwright", "--array=2-3%2", "--time=5", "-dafterok:1", "--comment=a b")
	f.wantArgs("14", "--job-name=kernwright-merge", "--dependency=afterany:13:11", "--time=5", "--comment=a b")
	if got := f.read("cancelled"); got != "12" || !seen.Failed() || second.Failed() {
		t.Errorf("cancelled %q; failed %v and then %v", got, seen.Failed(), second.Failed())
	}

	f.write("queue", f.read("queue")+"\n13_2|PENDING|None\n13_3|PENDING|None\n14|PENDING|Dependency\n")
	wantLines(t, testkit.Must(b.Submit(t.Context())), "shards 2-3 of 6: queued as job 13", "merge: queued as job 14")
	mend()
	for _, task := range append(second.Shards[1:], second.Merge) {
		f.run(task)
	}
	f.write("queue", "")
	wantLines(t, testkit.Must(b.Submit(t.Context())), "shards 1-6 of 6: done", "merge: done")
	wantRuns(t, 6)
	if f.read("last") != "14" {
		t.Errorf("job %s was submitted needlessly", f.read("last"))
	}

	b.Merge = append(b.Merge, "-o", "another")
	wantLines(t, testkit.Must(b.Submit(t.Context())), "shards 1-6 of 6: done", "merge: submitted as job 15")
	f.wantArgs("15", "--job-name=kernwright-merge", "--time=5", "--comment=a b")
	f.write("queue", "15|RUNNING|None\n")
	wantLines(t, testkit.Must(Look(t.Context(), b.Folder)), "merge: running as job 15")
}

func TestMergeNamesTheFailedShards(t *testing.T) {
	f := newFake(t)
	b := batch(t, "plain", 4)
	s := testkit.Must(b.Submit(t.Context()))
	f.run(s.Shards[1])
	f.run(s.Merge)
	f.program("squeue", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1")
	wantLines(t, testkit.Must(b.Submit(t.Context())),
		"the merge failed in job 12: nothing was merged, as these of the 4 shards failed: 1 3 4;",
		"shard 1/4 failed in job 11_1: it has no log",
		"shards 1,3-4 of 4: resubmitted as job 13",
		"merge: resubmitted as job 14")
}

func TestNothingIsDoubledAfterAnError(t *testing.T) {
	f := newFake(t)
	b := batch(t, "plain", 2)
	t.Setenv("CLUSTER", ";east")
	submit := func(parts ...string) {
		t.Helper()
		_, err := b.Submit(t.Context())
		testkit.WantError(t, err, parts...)
	}
	sbatch := f.read("sbatch")
	const refuseTheSecond = `[ $(cat last) = 10 ] || { echo too many jobs >&2; exit 1; }; `
	f.write("sbatch", strings.Replace(sbatch, "job=", refuseTheSecond+"job=", 1))
	submit("not their merge", "too many jobs")
	f.write("sbatch", sbatch)
	f.write("queue", "CLUSTER: east\n11_1|PENDING|None\n11_2|RUNNING|None\n")
	wantLines(t, testkit.Must(b.Submit(t.Context())), "shard 2 of 2: running as job 11", "merge: submitted as job 12")
	f.wantArgs("12", "--job-name=kernwright-merge", "--dependency=afterany:11", "--clusters=east")
	if got := f.read("asked"); !strings.HasPrefix(got, "--clusters=east") {
		t.Errorf("squeue was asked %s", got)
	}

	b.Shards = 3
	submit("jobs for 2 shards are still queued")
	f.program("squeue", "echo Unable to contact slurm controller >&2; exit 1")
	submit("cannot tell which jobs are still queued", "Unable to contact")
	unlock := testkit.Must(lock(b.Folder))
	submit("another submission", "delete this file")
	unlock()
	f.program("squeue", "")
	wantLines(t, testkit.Must(b.Submit(t.Context())), "shards 1-3 of 3: submitted as job 13")
	for _, damaged := range []string{"", `{"shards":["1`, `{"shards":[]}`, `{"shards":["1"],"merge":"--me"}`} {
		testkit.Must(0, os.WriteFile(filepath.Join(b.Folder, recordName), []byte(damaged), 0o600))
		submit("jobs.json", "damaged")
	}
	if got := f.read("last"); got != "14" {
		t.Errorf("job %s was submitted needlessly", got)
	}
}

func TestWithoutSlurm(t *testing.T) {
	b := batch(t, "plain", 2)
	t.Setenv("PATH", t.TempDir())
	_, err := b.Submit(t.Context())
	testkit.WantError(t, err, "sbatch is not on the PATH", "login node")
	_, err = Look(t.Context(), b.Folder)
	testkit.WantError(t, err, "no jobs were submitted")
}

func TestCheckOptions(t *testing.T) {
	accepted := []string{
		"-pshort", "--hold", "--account=a", "-Aa", "--wait-all-nodes=1", "--qos=low", "-a%3", "--deadline=noon",
		"--comment=a b",
	}
	if err := CheckOptions(accepted); err != nil {
		t.Error(err)
	}
	for way, refused := range map[string][]string{
		"as one word":          {"short", "", "-", "--", "-p short", "--partition short"},
		"--array=%4":           {"--array=1-3", "--arr=1", "-a1", "--array", "--array=%0"},
		"leave the option out": {"--wrap=ls", "--wait", "-W", "--test", "-Q"},
	} {
		for _, option := range refused {
			testkit.WantError(t, CheckOptions([]string{option}), option, way)
		}
	}
}

func TestAllocation(t *testing.T) {
	names := []string{"CPUS_ON_NODE", "CPUS_PER_TASK", "MEM_PER_NODE", "MEM_PER_CPU", "STEP_NUM_TASKS"}
	for variables, want := range map[string][2]int64{
		"":                                 {0, 0},
		"CPUS_PER_TASK=4 MEM_PER_NODE=100": {0, 0},
		"CPUS_ON_NODE=8 MEM_PER_NODE=0":    {8, 0},
		"CPUS_ON_NODE=8 MEM_PER_CPU=100":   {8, 800},
		"CPUS_ON_NODE=8 CPUS_PER_TASK=2 MEM_PER_NODE=1000":                  {2, 1000},
		"CPUS_ON_NODE=8 CPUS_PER_TASK=2 MEM_PER_NODE=1000 STEP_NUM_TASKS=4": {2, 250},
		"CPUS_ON_NODE=2 CPUS_PER_TASK=-1 MEM_PER_NODE=99999999999999999":    {2, 0},
	} {
		for _, name := range names {
			_, value, _ := strings.Cut(variables, name+"=")
			value, _, _ = strings.Cut(value, " ")
			t.Setenv("SLURM_"+name, value)
		}
		if threads, memory := Allocation(); int64(threads) != want[0] || memory != want[1]<<20 {
			t.Errorf("%s: %d threads and %d bytes, want %d and MiB", variables, threads, memory, want)
		}
	}
}
