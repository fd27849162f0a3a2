// Package lifecycle keeps alerts, processes and sessions in step with each other within one
// transaction. Saving an alert can withdraw its reaction, and ending a process can page, so
// these changes call each other. The services share them from here.
package lifecycle
