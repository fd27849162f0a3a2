package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
)

// A pager reads one page of a list.
type pager[Item any] = func(context.Context, client.Paging) (protocol.Page[Item], error)

// filtered leaves out of a list the items that keep refuses.
func filtered[Item any](read pager[Item], keep func(Item) bool) pager[Item] {
	return func(ctx context.Context, paging client.Paging) (protocol.Page[Item], error) {
		page, err := read(ctx, paging)
		page.Items = slices.DeleteFunc(page.Items, func(item Item) bool { return !keep(item) })
		return page, err
	}
}

// A listing is the flags of a command that prints a list.
type listing struct {
	*output
	limit uint32
}

func addListing(cmd *cobra.Command) *listing {
	list := &listing{output: addOutput(cmd)}
	cmd.Flags().Uint32Var(&list.limit, "limit", 0, "print only the first `N` items (default all)")
	return list
}

// listCommand makes cmd print one of the client's lists, or else say none.
func listCommand[Item any](cmd *cobra.Command,
	read func(*client.Client, context.Context, client.Paging) (protocol.Page[Item], error),
	none string, draw func(*screen.Screen, []Item),
) *cobra.Command {
	list := addListing(cmd)
	cmd.Args = arguments
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		return showList(ctx, list, func(ctx context.Context, paging client.Paging) (protocol.Page[Item], error) {
			return read(engine, ctx, paging)
		}, none, draw)
	})
	return cmd
}

// showList prints a list. In place of an empty table it says none.
func showList[Item any](ctx context.Context, list *listing, read pager[Item], none string, draw func(*screen.Screen, []Item)) error {
	page, err := collect(ctx, read, int(list.limit))
	if err != nil {
		return err
	}
	if list.format == formatTable && len(page.Items) == 0 {
		note(list.cmd, "%s", none)
		return nil
	}
	if list.format == formatTable && page.Next != "" {
		defer note(list.cmd, "Stopped at --limit %d.", list.limit)
	}
	return show(list.output, page, func(s *screen.Screen, page protocol.Page[Item]) { draw(s, page.Items) })
}

// collect joins a list's pages into one, of at most limit items unless that is 0.
func collect[Item any](ctx context.Context, read pager[Item], limit int) (protocol.Page[Item], error) {
	all := protocol.Page[Item]{Items: []Item{}}
	for {
		paging := client.Paging{Limit: protocol.MaxPageSize, Cursor: all.Next}
		if limit > 0 {
			paging.Limit = min(paging.Limit, limit-len(all.Items))
		}
		page, err := read(ctx, paging)
		if err != nil {
			return all, err
		}
		all.Items, all.Next = append(all.Items, page.Items...), page.Next
		if all.Next == "" || (limit > 0 && len(all.Items) >= limit) {
			return all, nil
		}
	}
}
