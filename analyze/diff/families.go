package diff

// NamesWork reports whether a family's name suggests work in hand, which is deleted when done.
func NamesWork(family string) bool { return workNames.MatchString(family) }
