package slurm

import (
	"fmt"
	"strconv"
	"strings"
)

// CheckOptions reports whether options for sbatch can be passed on. Each is one word, such
// as --time=1:00:00. Of --array, only a limit on the shards that run at once is allowed, as
// in --array=%4. A --dependency holds back the shards.
func CheckOptions(given []string) error {
	_, err := parseOptions(given)
	return err
}

// options are the user's, sorted by the jobs that take them.
type options struct {
	shards, merge []string
	throttle      string
}

func parseOptions(given []string) (o options, err error) {
	for _, option := range given {
		name, value, _ := strings.Cut(option, "=")
		if len(option) >= 2 && option[1] != '-' {
			name, value = option[:2], option[2:]
		}
		// sbatch takes any start of a long name that is not ambiguous.
		is := func(long, short string) bool { return name == short || strings.HasPrefix(long, name) }
		switch {
		case !strings.HasPrefix(option, "-") || strings.Trim(name, "-") == "" || strings.Contains(name, " ") || len(name) == 2 && strings.HasPrefix(value, " "):
			return o, fmt.Errorf("sbatch option %q: write each option as one word, such as --partition=short", option)
		case is("--array", "-a"):
			if limit, _ := strconv.Atoi(strings.TrimPrefix(value, "%")); limit < 1 || value != "%"+strconv.Itoa(limit) {
				return o, fmt.Errorf("sbatch option %q: the shards make up the array; to run only 4 at once, write --array=%%4", option)
			}
			o.throttle = value
		case is("--wrap", "--wrap"), is("--wait", "-W"), is("--test-only", "--test-only"), is("--quiet", "-Q"):
			return o, fmt.Errorf("sbatch option %q: sbatch has to queue the shards' script and answer with its number; leave the option out", option)
		case is("--dependency", "-d"):
			o.shards = append(o.shards, option)
		default:
			o.shards, o.merge = append(o.shards, option), append(o.merge, option)
		}
	}
	return o, nil
}
