package files

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"albert/internal/change"
	"albert/internal/tool"
)

const maxMoves = 10_000

type moveArguments struct{ Moves []struct{ From, To string } }

type move struct{ from, to target }

func describeMove(scope tool.Scope, arguments moveArguments) (tool.Action, error) {
	if n := len(arguments.Moves); n == 0 || n > maxMoves {
		return tool.Action{}, fmt.Errorf("moves has %d entries; give from 1 to %d in one call", n, maxMoves)
	}
	// A source counts as read, or a move could carry a file out from under a rule on reading.
	effects := reading()
	effects.Undoable = true
	moves := make([]move, len(arguments.Moves))
	for i, names := range arguments.Moves {
		m, err := resolveMove(scope, names.From, names.To)
		if err != nil {
			return tool.Action{}, fmt.Errorf("move %d: %w", i+1, err)
		}
		moves[i] = m
		effects.Reads = append(effects.Reads, m.from.path)
		effects.Writes = append(effects.Writes, m.from.path, m.to.path)
	}
	summary := fmt.Sprintf("%s → %s", moves[0].from, moves[0].to)
	if len(moves) > 1 {
		summary += fmt.Sprintf(" and %d more", len(moves)-1)
	}
	return tool.Action{
		Effects: effects, Summary: summary, Contained: true,
		Run: func(context.Context) (tool.Result, error) {
			set, err := moveSet(moves)
			if err != nil {
				return tool.Result{}, err
			}
			return tool.Result{Text: "Moved " + summary + ".", Changes: set}, nil
		},
	}, nil
}

// resolveMove takes a destination that ends in a slash as the folder to move into.
func resolveMove(scope tool.Scope, from, to string) (m move, err error) {
	if from == "" || to == "" {
		return move{}, errors.New("from and to must both be paths")
	}
	m.from.Scope, m.to.Scope = scope, scope
	if m.from.path, err = scope.Files.ResolveEntry(from); err != nil {
		return move{}, err
	}
	if strings.HasSuffix(to, "/") && !strings.HasSuffix(from, "/") {
		to += filepath.Base(from)
	}
	m.to.path, err = scope.Files.ResolveEntry(to)
	return m, err
}

// moveSet leaves it to package change to check what the moves would carry or replace.
func moveSet(moves []move) (change.Set, error) {
	set := change.Set{Since: change.Now()}
	for _, m := range moves {
		if err := errors.Join(m.from.refuseHidden(), m.to.refuseHidden()); err != nil {
			return change.Set{}, err
		}
		set.Changes = append(set.Changes, change.Change{Op: change.Move, From: m.from.path.Name, Path: m.to.path.Name})
	}
	return set, nil
}
