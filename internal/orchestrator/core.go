package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"albert/internal/agent"
	"albert/internal/alert"
	"albert/internal/approval"
	"albert/internal/audit"
	"albert/internal/change"
	"albert/internal/channel"
	"albert/internal/clock"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/home"
	"albert/internal/jobs"
	"albert/internal/judge"
	"albert/internal/layer"
	"albert/internal/memory"
	"albert/internal/quarantine"
	"albert/internal/registry"
	"albert/internal/sandbox"
	"albert/internal/sandbox/buildcache"
	"albert/internal/server"
	"albert/internal/setup"
	"albert/internal/store"
	"albert/internal/tool/web"
	"albert/internal/usage"
	"albert/internal/workspace"
)

// judgeAttempts is low because a call that the judge misses is queued anyway.
const judgeAttempts = 2

// core is everything that is built from one sealed set-up.
type core struct {
	sealed     *setup.Sealed
	registry   registry.File // shared by the features, so never changed
	layers     layer.Map
	db         *store.DB
	audit      *audit.Log
	witness    clock.Witness
	meter      *usage.Meter
	backend    sandbox.Backend
	dispatcher *dispatch.Dispatcher
	agent      *agent.Agent
	post       *channel.Courier // made by courier
	builds     *buildcache.Cache
	book       *memory.Book // made by memory
	chores     []jobs.Chore
	scheduler  *jobs.Scheduler // made by scheduledJobs
	stays      bool            // as Options.Web says
	fetcher    *web.Fetcher
	webOrigins []string
	warn       func(error)
	stops      []func()
	closers    []func() error // in the order of opening
}

func (c *core) path(name string) string { return filepath.Join(c.sealed.Dir, name) }

// open checks the seal under the home's lock, since the last core may have
// changed the set-up, and builds a core from it.
func (o *Orchestrator) open(earlier *setup.Sealed) (*core, error) {
	sealed, err := earlier.Reload()
	if err != nil {
		return nil, err
	}
	c := &core{sealed: sealed, stays: o.options.Web, webOrigins: o.web.Reserve(sealed.Config.Web.Port), warn: o.warn}
	if err := o.build(c); err != nil {
		hurried, cancel := context.WithCancel(context.Background())
		cancel()
		return nil, errors.Join(err, c.close(hurried, true))
	}
	return c, nil
}

func (o *Orchestrator) build(c *core) (err error) {
	if c.registry, err = registry.Parse(c.sealed.Files.Tools); err != nil {
		return err
	}
	var resolving errgroup.Group
	resolving.Go(func() (err error) {
		c.layers, err = c.sealed.Layers()
		return err
	})
	if err := errors.Join(c.openStorage(), resolving.Wait()); err != nil {
		return err
	}
	if err := cmp.Or(c.sealed.TakeNotes(c.recordNote), c.recordSeal()); err != nil {
		return err
	}
	if c.dispatcher, err = c.newDispatcher(); err != nil {
		return err
	}
	openBackend := c.sealed.Backend
	if o.options.Backend != nil {
		openBackend = o.options.Backend
	}
	c.backend = openBackend()
	c.closers = append(c.closers, c.backend.Close)
	opened, err := c.openFeatures()
	if err != nil {
		return err
	}
	if err := errors.Join(alertToDamage(c.dispatcher), c.openAgent()); err != nil {
		return err
	}
	api := &server.Server{
		Sealed: c.sealed, Agent: c.agent, Dispatcher: c.dispatcher, Meter: c.meter,
		Started: time.Now(), Restart: func() { signal(o.restart) },
	}
	routes := api.Routes()
	if err := c.startFeatures(opened, api, routes); err != nil {
		return err
	}
	if err := c.listen(o.attachWeb(c, routes)); err != nil {
		return err
	}
	if o.options.Web {
		// Walks the workspace now, so that the first command need not.
		go c.dispatcher.Files.Warnings()
	}
	return nil
}

func (c *core) openStorage() (err error) {
	secrets := c.sealed.Secrets
	if c.db, err = store.Open(c.path(home.Store), secrets.Key("store")); err != nil {
		return err
	}
	c.closers = append(c.closers, c.db.Close)
	if c.audit, err = audit.Open(c.path(home.Audit), secrets.Key("audit")); err != nil {
		return err
	}
	c.closers = append(c.closers, c.audit.Close)
	c.witness.Path, c.db.Witness = c.path(home.Clock), &c.witness
	c.meter = &usage.Meter{DB: c.db, Budget: c.sealed.Config.DailyTokens}
	return nil
}

// recordSeal logs the sealed files whenever they differ from the last start's,
// whichever command changed them.
func (c *core) recordSeal() error {
	files := c.sealed.Files
	last, err := store.Column[string](c.db, `SELECT digest FROM seals ORDER BY rowid DESC LIMIT 1`)
	if err != nil || slices.Contains(last, files.Digest()) {
		return err
	}
	scrub := c.sealed.Secrets.Scrub
	if _, err := c.audit.Append(audit.Entry{Kind: "config", Summary: "started under a new seal"}, map[string]string{
		"binary": files.Binary, "config": scrub(string(files.Config)),
		"constitution": scrub(string(files.Constitution)), "tools": scrub(string(files.Tools)),
	}); err != nil {
		return err
	}
	_, err = c.db.Exec(`INSERT INTO seals (digest) VALUES (?)`, files.Digest())
	return err
}

func (c *core) newDispatcher() (_ *dispatch.Dispatcher, err error) {
	sealed, config := c.sealed, c.sealed.Config
	d := &dispatch.Dispatcher{
		Policy: sealed.Constitution.Policy, Desk: approval.NewDesk(), Audit: c.audit,
		Alerts: alert.Board{DB: c.db, Audit: c.audit}, Scrub: sealed.Secrets.Scrub,
		Quarantine: func(evidence quarantine.Evidence) (string, error) {
			return quarantine.Add(c.path(home.Quarantine), config.QuarantineKey, evidence)
		},
	}
	judgeModel, err := sealed.Model(config.JudgeModel, judgeAttempts)
	if err != nil {
		return nil, err
	}
	d.Judge = judge.New(judge.Options{
		Model: c.meter.Count("judge", judgeModel), Pin: config.JudgePin,
		Constitution: sealed.Constitution, DB: c.db, Audit: c.audit, Memory: c.memorySnapshot,
	})
	if d.Files, err = workspace.Open(c.layers); err != nil {
		return nil, err
	}
	c.closers = append(c.closers, d.Files.Close)
	if d.Journal, err = change.Open(c.path(home.Changes), int64(config.UndoMB)<<20); err != nil {
		return nil, err
	}
	d.Journal.Settle = c.witness.Settle
	c.closers = append(c.closers, d.Journal.Close)
	d.Grants, err = approval.OpenGrants(c.db, c.audit, sealed.CheckGrant)
	return d, err
}

// alertToDamage passes on what the journal and the audit log found as they opened.
func alertToDamage(d *dispatch.Dispatcher) (err error) {
	err = d.AlertToLeftovers()
	// A recorded seal may follow the note of damage.
	for record := range d.Audit.Since(max(d.Audit.Head()-2, 0)) {
		if record.Kind == audit.KindDamaged {
			_, unraised := d.Alerts.Raise(alert.Audit, record.Summary, "", "The audit log was changed: "+record.Summary)
			err = errors.Join(err, unraised)
		}
	}
	return err
}

func (c *core) openAgent() error {
	config := c.sealed.Config
	agentModel, err := c.sealed.Model(config.Model, 0)
	if err != nil {
		return err
	}
	reporterModel, err := c.sealed.Model(config.ReporterModel, 1)
	if err != nil {
		return err
	}
	owners, _ := c.zone() // with none, the machine's clock is right
	c.agent, err = agent.Open(agent.Options{
		Model: c.meter.Limit("agent", agentModel), Reporter: c.meter.Count("reporter", reporterModel),
		Dispatcher: c.dispatcher, Conversations: conversation.Store{DB: c.db},
		Memory:  c.memoryKeeper(),
		Persona: c.path(home.Persona), Workspaces: c.layers.Workspaces, References: c.layers.References,
		ContextTokens: config.ContextTokens, StepsPerTurn: config.StepsPerTurn, Zone: owners, Warn: c.warn,
	})
	return err
}

// close drains the agent while the sockets still answer, then closes the rest.
func (c *core) close(ctx context.Context, park bool) (err error) {
	for _, stop := range c.stops {
		stop()
	}
	if c.agent != nil {
		c.agent.Drain(ctx, park)
	}
	for _, closeOne := range slices.Backward(c.closers) {
		err = errors.Join(err, closeOne())
	}
	return err
}
