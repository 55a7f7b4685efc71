package seal

// executable names the program that is running, even after an upgrade has put
// another in its place.
var executable = func() (string, error) { return "/proc/self/exe", nil }
