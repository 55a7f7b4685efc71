package agent

import (
	"time"

	"albert/internal/store"
)

// arrearsRetry is how often a store that has failed is tried again.
const arrearsRetry = time.Second

// insist makes a write that records what has happened already. If the disk
// does not take it, it is tried again until it does, and no turn starts before
// that. It needs a.mu.
func (a *Agent) insist(write func() error) error {
	err := a.payArrears()
	if err == nil {
		err = write()
	}
	if !store.MayPass(err) {
		return err
	}
	if a.arrears = append(a.arrears, write); !a.retrying {
		a.retrying = true
		time.AfterFunc(arrearsRetry, a.retryArrears)
	}
	return err
}

// payArrears makes the writes that are owed, in order. It needs a.mu.
func (a *Agent) payArrears() error {
	for len(a.arrears) > 0 {
		err := a.arrears[0]()
		if store.MayPass(err) {
			return err
		}
		if err != nil {
			a.Warn(err)
		}
		a.arrears[0], a.arrears = nil, a.arrears[1:]
	}
	return nil
}

func (a *Agent) retryArrears() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.retrying = a.payArrears() != nil; a.retrying {
		time.AfterFunc(arrearsRetry, a.retryArrears)
	}
}

// giveUpArrears tries once more. The next start rebuilds the receipts that are
// left from the audit log.
func (a *Agent) giveUpArrears() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.payArrears(); err != nil {
		a.Warn(err)
	}
	a.arrears = nil
}
