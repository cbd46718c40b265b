package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/internal/app"
)

// The headings that help lists flags under.
const (
	ownFlags     = "Flags"
	metricFlags  = "Metric flags"
	inputFlags   = "Input flags"
	generalFlags = "General flags"
)

const headingKey = "heading"

// addFlags adds the flags that define makes to cmd, under a heading of its
// help, and completes those that take one of a few words.
func addFlags(cmd *cobra.Command, heading string, define func(*pflag.FlagSet)) {
	flags := app.NewFlagSet()
	define(flags)
	cmd.Flags().SortFlags = false
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Annotations == nil {
			f.Annotations = map[string][]string{}
		}
		f.Annotations[headingKey] = []string{heading}
		cmd.Flags().AddFlag(f)
		if words := strings.Split(f.Value.Type(), "|"); len(words) > 1 {
			words = slices.DeleteFunc(words, func(word string) bool { return word != strings.ToLower(word) }) // as K in K|auto
			complete(cmd, f.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

func complete(cmd *cobra.Command, flag string, with cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, with); err != nil {
		panic(err) // The flag is misspelled in the source.
	}
}

func printUsage(cmd *cobra.Command) error {
	var b strings.Builder
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&b, "Usage:\n  %s COMMAND [flags]\n\nCommands:\n", cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(&b, "  %-11s %s\n", sub.Name(), sub.Short)
			}
		}
	} else {
		fmt.Fprintf(&b, "Usage:\n  %s\n", cmd.UseLine())
	}
	if cmd.HasExample() {
		fmt.Fprintf(&b, "\nExamples:\n%s\n", cmd.Example)
	}
	for _, heading := range []string{ownFlags, metricFlags, inputFlags, generalFlags} {
		if flags := flagsUnder(cmd, heading); flags.HasFlags() {
			fmt.Fprintf(&b, "\n%s:\n%s", heading, flags.FlagUsagesWrapped(100))
		}
	}
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&b, "\nSee '%s COMMAND --help' for the flags of each.\n", cmd.CommandPath())
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), b.String())
	return err
}

func flagsUnder(cmd *cobra.Command, heading string) *pflag.FlagSet {
	flags := app.NewFlagSet()
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if own := f.Annotations[headingKey]; own == nil && heading == generalFlags || own != nil && own[0] == heading {
			flags.AddFlag(f)
		}
	})
	return flags
}

// arguments accepts from least to most arguments, and otherwise shows the form
// of the command.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("got %s, but the form is: simdist %s", app.Count(len(args), "argument"), cmd.Use)
		}
		return nil
	}
}

// require refuses a call without the flag, and shows the form of the command.
func require(cmd *cobra.Command, flag string) {
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if f := cmd.Flags().Lookup(flag); !f.Changed {
			return fmt.Errorf("-%s (--%s) is missing; the form is: simdist %s", f.Shorthand, f.Name, cmd.Use)
		}
		return nil
	}
}

// alias lets a flag also go by the name that other commands give it.
func alias(cmd *cobra.Command, other, flag string) {
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == other {
			return pflag.NormalizedName(flag)
		}
		return pflag.NormalizedName(name)
	})
}
