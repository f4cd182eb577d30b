package pattern

// version counts the changes to how names become shapes.
const version = 1
