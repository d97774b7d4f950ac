package slurm

import (
	"errors"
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
	throttle      string // the end of --array, such as %4
	name          string // of every job, if the user gives one
}

func parseOptions(given []string) (options, error) {
	var o options
	for _, option := range given {
		if err := o.add(option); err != nil {
			return options{}, fmt.Errorf("sbatch option %q: %w", option, err)
		}
	}
	return o, nil
}

func (o *options) add(option string) error {
	name, value, ok := splitOption(option)
	if !ok {
		return errors.New("write each option as one word, such as --partition=short")
	}
	// sbatch takes any start of a long name that is not ambiguous.
	abbreviates := func(long string) bool { return strings.HasPrefix(long, name) }
	switch {
	case name == "-a", abbreviates("--array"):
		if !isThrottle(value) {
			return errors.New("the shards make up the array; to run only 4 at once, write --array=%4")
		}
		o.throttle = value
	case name == "-W", name == "-Q",
		abbreviates("--wait"), abbreviates("--quiet"), abbreviates("--wrap"), abbreviates("--test-only"):
		return errors.New("sbatch has to queue the shards' script and answer with its number; leave the option out")
	case name == "-d", abbreviates("--dependency"):
		o.shards = append(o.shards, option)
	default:
		if name == "-J" || abbreviates("--job-name") {
			o.name = value
		}
		o.shards = append(o.shards, option)
		o.merge = append(o.merge, option)
	}
	return nil
}

// splitOption splits --name=value or -nvalue, and reports whether the option has such a form.
func splitOption(option string) (name, value string, ok bool) {
	if len(option) < 2 || option[0] != '-' {
		return "", "", false
	}
	if option[1] != '-' {
		name, value = option[:2], option[2:]
		return name, value, name != "- " && !strings.HasPrefix(value, " ")
	}
	name, value, _ = strings.Cut(option, "=")
	return name, value, strings.Trim(name, "-") != "" && !strings.Contains(name, " ")
}

func isThrottle(value string) bool {
	limit, err := strconv.Atoi(strings.TrimPrefix(value, "%"))
	return err == nil && limit >= 1 && value == "%"+strconv.Itoa(limit)
}
