//go:build linux

package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// teamSize is the number of definitions in team.yaml.
const teamSize = 20

//go:embed team.yaml
var teamDefinitions string

func (opt options) teams() int { return (opt.DefinitionsN + teamSize - 1) / teamSize }

// applies times `rouse apply` on a folder with a file for each team: when all
// is new, when one definition has changed, and when none has.
func (own *rouse) applies(ctx context.Context, r *rig) (metrics []metric, err error) {
	folder := filepath.Join(r.site.workDir, "teams")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	for team := range r.opt.teams() {
		if err := writeTeam(folder, team, "15m"); err != nil {
			return nil, err
		}
	}
	for _, step := range []struct{ name, delay string }{{"first", "15m"}, {"one_changed", "10m"}, {"unchanged", "10m"}} {
		if err := writeTeam(folder, 0, step.delay); err != nil {
			return nil, err
		}
		began := time.Now()
		revised, err := own.apply(ctx, r.site, folder)
		if err != nil {
			return nil, err
		}
		metrics = append(metrics,
			metric{step.name + "_s", time.Since(began).Seconds()},
			metric{step.name + "_changes", float64(len(revised.Changes))},
		)
		sleep(ctx, r.opt.Pause)
	}
	used, err := r.child.usage()
	return append(metrics, metric{"peak_rss_mib", used.peakRSSMiB}, metric{"rss_mib", used.rssMiB}, metric{"cpu_s", used.cpuSeconds}), err
}

func writeTeam(folder string, team int, delay string) error {
	name := fmt.Sprintf("team%04d", team)
	content := strings.NewReplacer("TEAM", name, "DELAY", delay).Replace(teamDefinitions)
	return os.WriteFile(filepath.Join(folder, name+".yaml"), []byte(content), 0o600)
}
