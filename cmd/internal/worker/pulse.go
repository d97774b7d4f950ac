package worker

import (
	"bufio"
	"context"
	"runtime/debug"
	"sync"
	"time"
)

const (
	pulseInterval = 100 * time.Millisecond
	restTime      = time.Second
)

// A pulse sends the progress of a call at regular times. That has two more uses: the worker
// learns that its client has died, and Python on Windows leaves its read and sees a Ctrl-C.
type pulse struct {
	out  *bufio.Writer
	wake chan struct{}

	mu   sync.Mutex // also guards out while a call runs
	busy bool
	done float64
}

type pulseMessage struct {
	Done float64 `json:"done"`
}

// startPulse returns a pulse that runs until ctx ends. It calls lost if it cannot write.
func startPulse(ctx context.Context, out *bufio.Writer, lost func()) *pulse {
	p := &pulse{out: out, wake: make(chan struct{}, 1)}
	go func() {
		defer lost()
		p.run(ctx)
	}()
	return p
}

// run also gives the garbage of the last calls back to the system, once the worker has been idle for a while.
func (p *pulse) run(ctx context.Context) {
	var rested <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-rested:
			debug.FreeOSMemory()
		case <-p.wake:
			if err := p.beatWhileBusy(); err != nil {
				return
			}
			rested = time.After(restTime)
		}
	}
}

func (p *pulse) beatWhileBusy() error {
	for {
		time.Sleep(pulseInterval)
		busy, err := p.beat()
		if !busy || err != nil {
			return err
		}
	}
}

func (p *pulse) beat() (busy bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.busy {
		return false, nil
	}
	return true, writeMessage(p.out, &pulseMessage{Done: p.done})
}

// begin starts a call. In a quick run of calls it wakes no thread, as the pulse is asleep in any case.
func (p *pulse) begin() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy = true
	p.done = 0
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *pulse) set(done float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done = done
}

// end ends a call. Nothing more is written until the next begins.
func (p *pulse) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy = false
}
