package analyze

// Usage relates the data to the memory of the servers that saved it. A figure that is unknown is 0.
type Usage struct {
	UsedMemory int64 `json:"used_memory,omitempty"` // as the servers said when they saved
	// Data is the part of that which the report's keys account for: what they take once loaded.
	// It is unknown if they were sized for another server, or come to more.
	Data int64 `json:"data,omitempty"`

	MaxMemory int64 `json:"maxmemory,omitempty"` // of each shard
	// Fullest is the memory of the shard that used most. If a dump does not say, it is what a restore would use.
	Fullest       int64  `json:"fullest,omitempty"`
	FullestSource string `json:"fullest_source,omitempty"` // if there are several
}

// SetMaxMemory gives the limit of each shard, in place of that of the summary's configuration.
func (r *Report) SetMaxMemory(bytes int64) { r.Usage = usageOf(r.Summary, bytes) }

func usageOf(s *Summary, maxMemory int64) Usage {
	u, sizing := Usage{UsedMemory: s.UsedMemory(), MaxMemory: maxMemory}, &s.Settings.Sizing
	if sizing.Config != nil && maxMemory == 0 {
		u.MaxMemory = sizing.Config.MaxMemory
	}
	if sizing.Target == "" && s.Restore.Bytes <= u.UsedMemory {
		u.Data = s.Restore.Bytes
	}
	if u.MaxMemory == 0 || u.UsedMemory == 0 && (!s.Complete() || !s.Settings.Filter.IsZero()) {
		return u
	}
	for _, source := range s.Sources {
		used := source.UsedMemory
		if u.UsedMemory == 0 {
			used = source.RestoreBytes + source.Model.EmptyServer
		}
		if used > u.Fullest {
			if u.Fullest = used; len(s.Sources) > 1 {
				u.FullestSource = source.Name
			}
		}
	}
	return u
}
