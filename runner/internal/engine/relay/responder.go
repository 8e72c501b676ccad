package relay

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// A responder answers one request of the agent.
type responder struct {
	w http.ResponseWriter
	// streaming is set once a heartbeat has committed us to status 200.
	streaming bool
}

// keepAlive sends comments until stop is called, so that the agent's HTTP
// client does not give up during a long reply or a rate limit.
func (r *responder) keepAlive(every time.Duration) (stop func()) {
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for beat := time.Tick(every); ; {
			select {
			case <-done:
				return
			case <-beat:
				r.w.Header().Set("Content-Type", "text/event-stream")
				r.streaming = true
				_, _ = io.WriteString(r.w, ": waiting\n\n")
				_ = http.NewResponseController(r.w).Flush()
			}
		}
	})
	return func() {
		close(done)
		beating.Wait()
	}
}

func (r *responder) deliver(got reply) {
	maps.Copy(r.w.Header(), got.header)
	_, _ = r.w.Write(got.body)
}

// refuse sends an error of our own, in a form that both providers' SDKs read.
func (r *responder) refuse(status int, message string) {
	quoted, _ := json.Marshal("replaybench: " + message)
	r.fail(status, fmt.Appendf(nil, `{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, quoted))
}

// fail sends an error, and asks the agent not to retry: we already have.
func (r *responder) fail(status int, body []byte) {
	if r.streaming {
		_, _ = fmt.Fprintf(r.w, "event: error\ndata: %s\n\n", gjson.GetBytes(body, "@ugly").Raw)
		return
	}
	if status < http.StatusBadRequest {
		status = http.StatusBadRequest
	}
	r.w.Header().Set("Content-Type", "application/json")
	r.w.Header().Set("X-Should-Retry", "false")
	r.w.WriteHeader(status)
	_, _ = r.w.Write(body)
}
