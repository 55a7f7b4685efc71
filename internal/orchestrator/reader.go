package orchestrator

import "albert/internal/reader"

// reader gives the model that reads outside text in the agent's place.
func (c *core) reader() (*reader.Reader, error) {
	config := c.sealed.Config
	readerModel, err := c.sealed.Model(config.ReaderModel, 0)
	if err != nil {
		return nil, err
	}
	return &reader.Reader{
		Model: c.meter.Limit("reader", readerModel), ContextTokens: config.ContextTokens,
		Audit: c.audit, Scrub: c.sealed.Secrets.Scrub,
	}, nil
}
