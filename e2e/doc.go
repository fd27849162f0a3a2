// Package e2e tests the built program from outside, with real processes and
// real mail. Each folder is one subject:
//
//	Folder     Tests                                   Run by
//	scenarios  what holds on both runtimes             make test, make test-aws
//	binary     the one binary and the command line     make test
//	faults     kills, full disks, outages, the clock   make test, test-faults, test-clock
//	limits     oversized input, slow clients, logs     make test
//	manual     the manual's links, commands and YAML   make test
//	aws        the AWS runtime, from the command line  make test-aws
//	emulator   the AWS emulators, and faults on them   make test-aws
//	peers      programs that others wrote              make test-peers
//	console    the console in Chromium                 make test-console, test-console-aws
//	windows    the Windows agent under Wine            make test-windows
//	dist       the archives and the package            make test-dist
//
// What they share is in internal. A test usually starts from package fixture.
package e2e
