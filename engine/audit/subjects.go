package audit

import (
	"context"
	"slices"
	"time"
)

// SubjectsOf returns the subjects of recent gateway callers who go by a name, so that a lock can hold on to a user who
// then changes it. A lock must not wait, so only the newest part of a long trail is searched.
func (s *Store) SubjectsOf(ctx context.Context, name string) (subjects []string) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	records, _ := s.Search(ctx, Filter{Kind: KindDecision, Text: name}, 0, 200) // the lock holds by name in any case
	for _, record := range records {
		if user := record.Decision.Judged.User; user != nil && user.Is(name) && !slices.Contains(subjects, user.Subject) {
			subjects = append(subjects, user.Subject)
		}
	}
	return subjects
}
