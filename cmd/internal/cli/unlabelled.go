package cli

import (
	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
)

// addUnlabelledFlags adds the flags of a command that takes every column as a feature.
func addUnlabelledFlags(command *cobra.Command, o *data.ReadOptions, k *kernel.Kernel, scale *data.Scale) {
	addReadFlags(command, o)
	addEncodingFlags(command, o, scale)
	flags := command.Flags()
	flags.Lookup("target").Usage = "a `column` to leave out of the features, as --ignore does"
	flags.Lookup("keep").Usage = "`columns` to use although they look like identifiers"
	flags.Lookup("labels").Hidden = true
	flags.StringVar(&o.WeightColumn, "weight-column", "", "the `column` with each row's weight")
	option(command, "kernel", "spec", "NAME[,key=value...] with the keys rate, depth, layer, degree and offset (default gaussian)",
		text(k.UnmarshalText), "gaussian", "l1", "l2", "poly", "linear")
}

// unlabelled returns options under which the last column is a feature.
func unlabelled(o data.ReadOptions) data.ReadOptions {
	if o.Target != "" {
		o.Ignore, o.Target = append([]string{o.Target}, o.Ignore...), ""
	}
	o.NoTarget = o.Labels == ""
	return o
}

// labelNotes say so if the rows have labels of their own, as in LIBSVM text.
func labelNotes(d *data.Dataset) []string {
	if _, err := d.Target(); err != nil {
		return nil
	}
	return []string{d.Name() + ": the labels are not among the features"}
}
