// Package faultsim holds only tests. They run the real engine through seeded
// faults, and check that it keeps its promises.
//
//	go test ./infra/simulator/faultsim -run Promises -runs 5000
//	go test ./infra/simulator/faultsim -run Promises -runs 1 -seed 17 -v
//
// A seed decides what happens, what fails, and the order in which the calls
// that overlap reach the store. It does not decide ids, versions and link
// secrets, so the log of a run numbers its alerts. The reads that the engine
// makes under a lock take no turn, and so are in the runtime's order.
package faultsim
