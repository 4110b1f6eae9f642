package main

import (
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"evidence/internal/hint"
	"evidence/internal/n8n/cache"
)

func cacheCommand() *cli.Command {
	return &cli.Command{
		Name:  "cache",
		Usage: "see and remove the n8n installs that runs have cached",
		Description: "The cache is in the user's cache folder, or where " + cache.Variable + " says.\n" +
			"Whatever is removed is fetched or built again by the next run that needs it.\n\n" +
			"Example:\n   evidence cache list",
		Action: listCache,
		Subcommands: []*cli.Command{
			{
				Name:        "list",
				Usage:       "show what the cache holds",
				Description: "Example:\n   evidence cache list",
				Action:      listCache,
			},
			{
				Name:        "remove",
				Usage:       "remove a version of n8n, one kind of entry (n8n, node, startup), or all",
				ArgsUsage:   "VERSION|KIND|all...",
				Description: "Example:\n   evidence cache remove 2.35.7",
				Action:      removeFromCache,
			},
		},
	}
}

func listCache(c *cli.Context) error {
	if c.Args().Present() {
		return usageError(c, fmt.Errorf("unexpected argument %q", c.Args().First()))
	}
	entries, err := cache.List()
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		fmt.Fprintln(c.App.ErrWriter, "The cache is empty.")
		return nil
	}
	table := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tNAME\tSIZE\tFOLDER")
	for _, entry := range entries {
		name := entry.Name
		if !entry.Complete() {
			name += " (incomplete)"
		}
		fmt.Fprintf(table, "%s\t%s\t%.0f MB\t%s\n", entry.Kind, name, float64(entry.Size())/1e6, entry.Dir)
	}
	return table.Flush()
}

func removeFromCache(c *cli.Context) error {
	if err := needArgs(c, 1, -1); err != nil {
		return err
	}
	entries, err := cache.List()
	if err != nil {
		return err
	}
	names := c.Args().Slice()
	for _, name := range names {
		if name != "all" && !slices.ContainsFunc(entries, func(e cache.Entry) bool { return e.Matches(name) }) {
			return hint.With(fmt.Errorf("the cache holds no %q", name), `"evidence cache list" shows what it holds`)
		}
	}
	for _, entry := range entries {
		if slices.ContainsFunc(names, entry.Matches) {
			if err := entry.Remove(c.Context, c.App.ErrWriter); err != nil {
				return err
			}
			fmt.Fprintf(c.App.Writer, "Removed %s %s\n", entry.Kind, entry.Name)
		}
	}
	return nil
}
