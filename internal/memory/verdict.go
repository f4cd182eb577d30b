package memory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/parser"
)

// Verdict says whether the server that the options describe would load a dump
// that has been read to its end. The reason is why not, or else a condition that
// the dump cannot show to be met, or else empty.
func Verdict(info *parser.Info, opts summary.Sizing) (loads bool, reason string) {
	r, _, err := chooseRelease(info, opts.Target)
	if err != nil {
		return false, err.Error()
	}
	config := configFor(opts, info)
	if opts.Target != "" {
		if reason = r.formatRefusal(info, &config); reason != "" {
			return false, reason + "; " + wording.Say("an export as RESP") + " sends the keys as commands instead"
		}
	}
	for _, name := range info.Modules {
		if reason = ModuleRefusal(r.name, name, info.ModuleVersions[name]); reason != "" && opts.Target != "" {
			return false, reason
		}
	}
	if opts.NamesServer() {
		if reason = r.databaseRefusal(info, &config); reason != "" {
			return false, reason
		}
	}
	var conditions []string
	modules := slices.DeleteFunc(slices.Clone(info.Modules), func(name string) bool { return name == "vectorset" && r.vectorSets })
	unbundled := slices.DeleteFunc(slices.Clone(modules), func(name string) bool { return r.bundlesModules && slices.Contains(bundledTypes, name) })
	wrote, _, _ := chooseRelease(info, "")
	switch {
	case len(unbundled) > 0 && !config.LoadsModules && (opts.Config != nil || r != wrote): // the server that wrote it had them
		return false, "the dump has data of module type " + strings.Join(unbundled, ", ") + ", and the server loads no module"
	case len(modules) > 0:
		conditions = append(conditions, "the server must load the module for type "+strings.Join(modules, ", "))
	}
	if config.AppendOnly {
		conditions = append(conditions, "start with appendonly no, or the server reads its append-only file and ignores the dump")
	}
	return true, strings.Join(conditions, "; and ")
}

// bundledTypes are those of the modules that come with Redis 8. Its images load
// them from the command line, so a configuration need not name them.
var bundledTypes = []string{
	"ReJSON-RL", "TSDB-TYPE", "MBbloom--", "MBbloomCF", "CMSk-TYPE", "TopK-TYPE", "TDIS-TYPE", "scdtype00", "ft_index0", "trietype0",
}

func (r *release) formatRefusal(info *parser.Info, config *redisconf.Config) string {
	relaxed := config.RelaxedVersions && r.buckets
	isForeign := info.Magic == parser.MagicRedis && r.magic() == parser.MagicValkey && info.RDBVersion > lastSharedRDB
	switch {
	case info.Magic == parser.MagicValkey && r.magic() != parser.MagicValkey && !relaxed:
		return fmt.Sprintf("the dump is in Valkey's own format (RDB version %d), which this release cannot read", info.RDBVersion)
	case (isForeign || info.RDBVersion > r.rdbVersion) && !relaxed:
		return fmt.Sprintf("the dump has RDB version %d, which this release cannot read%s", info.RDBVersion, firstReader(info))
	}
	for code, seen := range info.Seen {
		if seen && !r.reads(code, info) {
			return fmt.Sprintf("the dump has records of type %d, which this release cannot read", code)
		}
	}
	return ""
}

func firstReader(info *parser.Info) string {
	for _, r := range releases() {
		if r.magic() == info.Magic && r.rdbVersion >= info.RDBVersion {
			return "; it needs " + Title(r.name) + " or later"
		}
	}
	return ""
}

// lastSharedRDB is the last RDB version from before Redis and Valkey parted.
const lastSharedRDB = 11

// reads reports whether the release knows a type byte or opcode in the dump's meaning of it.
func (r *release) reads(code int, info *parser.Info) bool {
	isOwn := info.Magic == r.magic() && info.Server != parser.ServerDragonfly
	switch {
	case code == parser.OpFunctionRC:
		return r.name == "redis-7.0"
	case code == parser.OpSlotInfo:
		return r.rdbVersion > lastSharedRDB
	case code > parser.OpSlotInfo:
		return true
	case code >= parser.OpTemplate, code > int(parser.LayoutStream3) && code <= int(parser.LayoutTemplateTable):
		return isOwn && r.rdbVersion > lastSharedRDB
	case code >= int(parser.LayoutSetListpack):
		return code <= int(parser.LayoutStream3) && r.smallListpacks
	}
	return code < int(parser.LayoutHashListpack) || r.listpacks
}

func (r *release) databaseRefusal(info *parser.Info, config *redisconf.Config) string {
	databases, setting := config.Databases, "databases"
	switch {
	case !config.Cluster && info.Magic == parser.MagicValkey && info.Seen[parser.OpSlotImport]:
		return "the dump was saved while slots were being imported, so only a cluster node can load it"
	case config.Cluster && r.cluster.databases:
		databases, setting = config.ClusterDatabases, "cluster-databases"
	case config.Cluster && info.HighestDB > 0:
		return fmt.Sprintf("the dump has database %d, and in cluster mode this release has only database 0", info.HighestDB)
	}
	if int64(info.HighestDB) >= databases {
		return fmt.Sprintf("the dump has database %d, and the setting %s is only %d", info.HighestDB, setting, databases)
	}
	return ""
}
