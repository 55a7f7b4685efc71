package model

// BytesPerToken is a low guess, so that estimates of size err on the high side.
const BytesPerToken = 3

const imageTokens = 1600

// Tokens estimates the size of a message.
func (m Message) Tokens() int {
	const framing = 24
	bytes := framing + len(m.Text)
	for _, call := range m.Calls {
		bytes += framing + len(call.Name) + len(call.Arguments)
	}
	for _, result := range m.Results {
		bytes += framing + len(result.Text) + len(result.Images)*imageTokens*BytesPerToken
	}
	return bytes / BytesPerToken
}

// Tokens estimates the size of a request.
func (r Request) Tokens() int {
	bytes := len(r.System) + len(r.Schema)
	for _, tool := range r.Tools {
		bytes += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	tokens := bytes / BytesPerToken
	for _, message := range r.Messages {
		tokens += message.Tokens()
	}
	return tokens
}
