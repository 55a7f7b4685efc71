package calendar

import (
	"context"

	"albert/internal/calendar"
	"albert/internal/calendar/ical"
	"albert/internal/tool"
)

type changeArguments struct {
	ID, Start, End string
	Series         bool
}

func (o Options) writeOver(kind string, scope tool.Scope, arguments changeArguments) (*write, error) {
	seen, client, err := o.recall(kind, arguments.ID)
	return &write{record: seen, options: o, client: client, undo: idOf(undoID, scope.Turn, arguments)}, err
}

func (o Options) describeMove(scope tool.Scope, arguments changeArguments) (tool.Action, error) {
	w, err := o.writeOver(eventID, scope, arguments)
	if err != nil {
		return tool.Action{}, err
	}
	to, err := o.parseSpan(arguments.Start, arguments.End, &w.Span)
	if err != nil {
		return tool.Action{}, err
	}
	w.deed = "move" + w.extent(arguments.Series) + " to " + o.when(to)
	return w.edit(ical.Edit{Series: arguments.Series, To: to, Resize: arguments.End != ""})
}

func (o Options) describeCancel(scope tool.Scope, arguments changeArguments) (tool.Action, error) {
	w, err := o.writeOver(eventID, scope, arguments)
	if err != nil {
		return tool.Action{}, err
	}
	w.deed = "cancel" + w.extent(arguments.Series)
	return w.edit(ical.Edit{Series: arguments.Series, Cancel: true})
}

func (w *write) extent(series bool) string {
	switch {
	case !w.Repeats:
		return ""
	case series:
		return " the whole series"
	}
	return " one occurrence"
}

func (w *write) edit(edit ical.Edit) (tool.Action, error) {
	edit.Slot, edit.Owner = w.Slot, w.client.Address
	w.prepare = func(ctx context.Context) (err error) {
		if w.Before, err = w.client.Fetch(ctx, w.Version); err != nil {
			return err
		}
		event, err := calendar.Edit(ctx, w.Before, edit, w.options.Zone)
		if err != nil {
			return err
		}
		w.after = event.Edited
		return w.checkGuests(event.People)
	}
	return w.action()
}

// describeUndo puts back the text from before a change. Only a change with no
// guests has an undo id.
func (o Options) describeUndo(scope tool.Scope, arguments changeArguments) (tool.Action, error) {
	w, err := o.writeOver(undoID, scope, arguments)
	if err != nil {
		return tool.Action{}, err
	}
	w.deed, w.after, w.Before = "undo a change", w.Before, ""
	w.prepare = func(ctx context.Context) (err error) {
		if w.ETag == "" {
			return nil
		}
		if w.Before, err = w.client.Fetch(ctx, w.Version); err != nil {
			return err
		}
		event, err := calendar.Read(ctx, w.Before, w.Slot, o.Zone)
		if err != nil {
			return err
		}
		return w.checkGuests(event.People)
	}
	return w.action()
}
