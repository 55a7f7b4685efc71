package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"albert/api"
)

// Watch gives each event of a turn once and in order, and ends after the one
// of type [api.EventDone] or after an error. It resumes a stream that was cut.
func Watch(ctx context.Context, c *Client, from api.Watch) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for fruitless := 0; ; fruitless++ {
			began, before := time.Now(), from.After
			err := c.stream(ctx, from, func(event api.Event) bool {
				if event.ID <= from.After && event.Type != api.EventDone {
					return true
				}
				from.After = event.ID
				return yield(event, nil) && event.Type != api.EventDone
			})
			if err == nil {
				return
			}
			if from.After != before || time.Since(began) > c.Patience {
				fruitless = 0
			}
			if errors.Is(err, ErrCut) && fruitless < maxFruitless {
				err = pause(ctx, fruitless)
			}
			if err != nil {
				yield(api.Event{}, err)
				return
			}
		}
	}
}

// maxFruitless bounds the streams in a row that end at once with nothing new.
const maxFruitless = 100

// stream reads one connection's events, and returns nil once each says stop.
func (c *Client) stream(ctx context.Context, from api.Watch, each func(api.Event) bool) error {
	body, err := c.post(ctx, api.WatchTurn.Path, from)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewReader(body)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return cut(ctx, err)
		}
		data, ok := bytes.CutPrefix(line, []byte("data:"))
		if !ok {
			continue
		}
		var event api.Event
		if err := json.Unmarshal(data, &event); err != nil {
			return fmt.Errorf("read an event of turn %s: %w", from.Turn, err)
		}
		if !each(event) {
			return nil
		}
	}
}
