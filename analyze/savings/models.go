package savings

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// The servers that each sampled key is sized for.
const (
	onLoaded          = iota // the present one, once it has loaded the dump
	onLive                   // the one that wrote the dump, as it ran
	onCompressedLists        // onLoaded with list-compress-depth 1
	onUpgrades               // the first of models.upgrades
)

// oldestUpgrades are the first release of each product that is worth moving to.
var oldestUpgrades = []string{"redis-7.4", "valkey-8.0"}

// models are the memory models of the dumps that one release wrote.
type models struct {
	info     parser.Info
	release  string
	sizing   summary.Sizing
	upgrades []string
	all      []*memory.Model
	sizers   []*memory.Sizer // of all, for pricing
}

type modelsKey struct {
	model           summary.Model
	server, version string
	cluster         bool
}

func modelsKeyOf(scanner *scan.Scanner) modelsKey {
	info := scanner.Info()
	return modelsKey{scanner.Model().Describe(), info.Server, info.Version, info.Cluster}
}

func newModels(scanner *scan.Scanner) *models {
	info, described := scanner.Info(), scanner.Model().Describe()
	m := &models{
		info:    parser.Info{Magic: info.Magic, RDBVersion: info.RDBVersion, Server: info.Server, Version: info.Version, Cluster: info.Cluster},
		release: described.Name, sizing: scanner.Settings.Sizing,
	}
	if described.Note == "" { // a difference from a guess is no promise
		m.upgrades = upgradesFrom(m.release)
	}
	config := m.config()
	config.CompressDepth = max(config.CompressDepth, 1)
	m.all = []*memory.Model{m.model(m.options(m.release)), m.model(summary.Sizing{Allocator: m.sizing.Allocator}), m.configured(config)}
	for _, release := range m.upgrades {
		m.all = append(m.all, m.model(m.options(release)))
	}
	m.sizers = m.newSizers()
	return m
}

// upgradesFrom returns the checked releases that are newer, or of the other product.
func upgradesFrom(release string) (upgrades []string) {
	product := func(name string) string { name, _, _ = strings.Cut(name, "-"); return name }
	targets := memory.Targets()
	for _, oldest := range oldestUpgrades {
		first := slices.Index(targets, oldest)
		if product(release) == product(oldest) {
			first = max(first, slices.Index(targets, release)+1)
		}
		for _, name := range targets[first:] {
			if product(name) == product(oldest) && memory.IsChecked(name) {
				upgrades = append(upgrades, name)
			}
		}
	}
	return upgrades
}

func (m *models) options(release string) summary.Sizing {
	options := m.sizing
	options.Target = release
	return options
}

// config returns the configuration that was given, or else the default one.
func (m *models) config() redisconf.Config {
	if m.sizing.Config != nil {
		return *m.sizing.Config
	}
	config := redisconf.Default()
	config.Cluster = m.info.Cluster
	return config
}

// configured returns the model of the present release under another configuration.
func (m *models) configured(config redisconf.Config) *memory.Model {
	options := m.options(m.release)
	options.Config = &config
	return m.model(options)
}

func (m *models) model(options summary.Sizing) *memory.Model {
	model, _ := memory.NewModel(&m.info, options) // the Scanner's own model has taken these options
	return model
}

func (m *models) newSizers() (sizers []*memory.Sizer) {
	for _, model := range m.all {
		sizers = append(sizers, memory.NewSizer(model))
	}
	return sizers
}
