// Package builtin is the built-in coding agent: a loop of model requests and
// tool calls, the same on every API.
package builtin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"replaybench/fixtures/session"
	"replaybench/internal/conversation"
	"replaybench/internal/text/words"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/engine/builtin/chat"
	"replaybench/runner/internal/engine/builtin/tools"
	"replaybench/runner/internal/engine/provider"
	"replaybench/suites"
)

// mostRepeats is how many steps in a row may make the same calls and get the
// same results before the turn is given up as a loop.
const mostRepeats = 10

// Engine drives one model through the built-in agent.
type Engine struct {
	API      chat.API
	Endpoint provider.Endpoint
	Model    suites.Model
}

// Start returns an agent that works in w.
func (e Engine) Start(_ context.Context, w engine.Environment) (engine.Agent, error) {
	kit, err := tools.Open(w.Dir, w.Box)
	if err != nil {
		return nil, err
	}
	return &agent{Engine: e, kit: kit, steps: w.Steps, grades: w.Role != ""}, nil
}

type agent struct {
	Engine
	kit          *tools.Kit
	steps        int
	grades       bool
	conversation chat.Conversation
	// opened counts conversations, and calls counts tool calls.
	opened, calls int
}

func (a *agent) Status() engine.Status {
	if a.opened == 0 {
		return engine.Status{}
	}
	return engine.Status{SessionID: strconv.Itoa(a.opened)}
}

func (a *agent) Context() []conversation.Section { return instructions(a.kit) }

func (a *agent) Close() error { return a.kit.Close() }

func (a *agent) Send(ctx context.Context, t engine.Turn) error {
	if t.Fresh {
		a.conversation, a.opened = a.API.Open(systemPrompt(a.grades, t.Context), tools.Descriptions()), a.opened+1
	}
	in := chat.Input{Text: t.Text, Images: t.Images}
	var last []string
	for step, repeats := 1, 0; step <= a.steps; step++ {
		reply, err := a.ask(ctx, t, in)
		if err != nil || len(reply.Calls) == 0 && reply.Stop == chat.Done {
			return err
		}
		results, err := a.runCalls(ctx, t, reply.Calls)
		if err != nil {
			return err
		}
		in = chat.Input{Results: results}
		this := make([]string, len(results))
		for i, call := range reply.Calls {
			this[i] = call.Name + call.Args + results[i].Text
		}
		if len(this) == 0 || !slices.Equal(this, last) {
			last, repeats = this, 0
		}
		if repeats++; repeats == mostRepeats {
			return engine.Failf("loops, with the same %s call for %d steps in a row", words.Line(reply.Calls[0].Name, 40), repeats)
		}
	}
	return engine.Failf("hit the step limit of %d", a.steps)
}

// ask makes one request and records the reply.
func (a *agent) ask(ctx context.Context, t engine.Turn, in chat.Input) (reply chat.Reply, err error) {
	err = a.Endpoint.Gate.Do(ctx, t.Clock, a.Endpoint.Meter, func(ctx context.Context) (_ session.Usage, err error) {
		// A reply that broke off, or came too late, was still paid for.
		if reply, err = a.conversation.Next(ctx, in); reply.Usage != (session.Usage{}) || err == nil && reply.Model != "" {
			t.Emit(session.Event{Kind: session.KindUsage, Usage: reply.Usage, Model: reply.Model})
		}
		return reply.Usage, err
	})
	if err := cmp.Or(err, provider.CheckAnswer(a.Model.ID, a.Model.AnswersAs, reply.Model)); err != nil {
		return reply, err
	}
	if reply.Text != "" {
		t.Emit(session.Event{Kind: session.KindReply, Text: reply.Text, Final: len(reply.Calls) == 0 && reply.Stop == chat.Done})
	}
	switch reply.Stop {
	case chat.CutOff:
		return reply, engine.ErrCutOff
	case chat.FullContext:
		return reply, engine.ErrFullContext
	case chat.Refused:
		return reply, engine.ErrRefused
	default:
		return reply, nil
	}
}

func (a *agent) runCalls(ctx context.Context, t engine.Turn, calls []chat.Call) ([]chat.Result, error) {
	results := make([]chat.Result, len(calls))
	for i, call := range calls {
		// Some servers give every call the same id.
		a.calls++
		id := fmt.Sprintf("call-%d", a.calls)
		use := a.kit.Parse(call.Name, call.Args)
		event := use.Event()
		event.ID = id
		t.Emit(event)
		output, failed, err := use.Run(ctx)
		if err != nil {
			return nil, err
		}
		outcome := session.Succeeded
		if failed {
			outcome = session.Failed
		}
		t.Emit(session.Event{Kind: session.KindResult, ID: id, Outcome: outcome, Text: output})
		results[i] = chat.Result{CallID: call.ID, Text: output, Failed: failed}
	}
	return results, nil
}
