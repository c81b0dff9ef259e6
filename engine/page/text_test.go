package page

import (
	"testing"
	"time"
)

func TestAMomentJustSetIsNotRoundedDown(t *testing.T) {
	if got := relative(time.Now().Add(2 * time.Hour)); got != "in 2 hours" {
		t.Errorf("got %q", got)
	}
}
