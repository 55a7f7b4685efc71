package inference

import "testing"

func TestHangingUpIsNoWayRoundTheBudget(t *testing.T) {
	for _, tc := range []struct {
		members, seen string
		want          int
	}{
		{`"stream":false`, "", longestReply},
		{`"max_tokens":1,"max_completion_tokens":9000`, "data: {}", 9000},
		{`"max_tokens":1,"max_completion_tokens":"9000"`, "", longestReply},
		{`"max_tokens":-1`, "", longestReply},
		{`"max_tokens":9000`, `data: {"message":{"usage":{"output_tokens":1}}}`, 9000},
		{`"max_tokens":9000`, `data: {"usage":{"output_tokens":5}}`, 5},
		{`"max_tokens":9000`, "data: [DONE]", 1},
	} {
		c, err := checkMembers(chat, tc.members)
		var counted tally
		counted.read([]byte(tc.seen))
		counted.abandon(c.maxOutput)
		if got := counted.total(400, false).Output; err != nil || got != tc.want {
			t.Errorf("%s after %q counted as %d (%v), want %d", tc.members, tc.seen, got, err, tc.want)
		}
	}
}
