// Package faults holds only tests, which put the real program under strain: a
// seeded run of mixed calls over links that fail, input past every limit, and
// cases from the field that no single package covers.
package faults
