package engine

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestClockStandsStillWhilePaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, clock := StartClock(t.Context(), time.Minute)
		defer clock.Stop()
		time.Sleep(10 * time.Second)
		first, second := clock.Pause(), clock.Pause()
		first()
		time.Sleep(time.Hour)
		clock.Charge(20 * time.Second)
		second()
		<-ctx.Done()
		if got, want := time.Since(start), time.Hour+40*time.Second; got != want {
			t.Errorf("ended after %s, want %s", got, want)
		}
		if failure, ok := errors.AsType[*Failure](context.Cause(ctx)); !ok || failure.Reason != "hit the time limit of 1m0s" {
			t.Errorf("cause: %v", context.Cause(ctx))
		}
	})
}

func TestRequestsSideBySideAreChargedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, clock := StartClock(t.Context(), time.Minute)
		defer clock.Stop()
		clock.Pause()
		for _, took := range []time.Duration{2, 3, 27, 4} {
			time.Sleep(10 * time.Second)
			clock.Charge(took * time.Second)
		}
		if got, want := clock.Left(), (60-27-4)*time.Second; got != want {
			t.Errorf("%s is left, want %s", got, want)
		}
	})
}
