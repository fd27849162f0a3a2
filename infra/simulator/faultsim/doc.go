// Package faultsim holds only tests. They run the real engine through seeded
// nights of faults, and hold it to its promises.
//
//	go test ./infra/simulator/nights -run Promises -nights 5000
//	go test ./infra/simulator/nights -run Promises -nights 1 -seed 17 -v
//
// A seed decides what happens, what fails, and the order in which the calls
// that overlap reach the store. It does not decide ids, versions and link
// secrets, so a night's story numbers its alerts. The reads that the engine
// makes under a lock take no turn, and so are in the runtime's order.
package faultsim
