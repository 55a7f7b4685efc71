package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"albert/api"
	"albert/internal/constitution"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/setup"
)

func (s *Server) checkConstitution(_ context.Context, draft api.Document) (api.Review, error) {
	files := s.Sealed.Files
	files.Constitution = []byte(draft.Text)
	_, parsed, err := setup.Parse(files)
	if fault, ok := errors.AsType[*constitution.Error](err); ok {
		return api.Review{Problem: fault.Message, Line: fault.Line, Changed: []api.ChangedVerdict{}}, nil
	}
	if err != nil {
		return api.Review{}, err
	}
	saved, unread := home.Text(s.Sealed.Files.Constitution)
	review, err := s.Dispatcher.Replay(parsed.Policy)
	review.Warnings = append(losses(s.Sealed.Constitution, parsed), setup.IdleRules(parsed)...)
	review.Diff = udiff.Unified(home.Constitution, home.Constitution, saved, draft.Text)
	return review, errors.Join(unread, err)
}

// losses names the protection that a draft gives up, which no recent call need show.
func losses(saved, draft *constitution.Constitution) (warnings []string) {
	for _, rule := range saved.Policy.Rules {
		kept := func(other gate.Rule) bool { return other.Name == rule.Name && other.Verdict <= rule.Verdict }
		if rule.Verdict != gate.Allow && !slices.ContainsFunc(draft.Policy.Rules, kept) {
			warnings = append(warnings, fmt.Sprintf("saving drops the %v rule %q", rule.Verdict, rule.Name))
		}
	}
	if strings.TrimSpace(draft.Prose) == "" && strings.TrimSpace(saved.Prose) != "" {
		warnings = append(warnings, "saving drops all the text that the judge reads")
	}
	return slices.Compact(warnings)
}
