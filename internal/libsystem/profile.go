package libsystem

// DenyAll starts a Seatbelt profile. "(deny default)" alone leaves the other
// operations allowed, and with them the arguments and environment of every
// process of the user.
const DenyAll = `(version 1)
(deny default)
(deny process-info* nvram* iokit-get-properties file-map-executable file-link file-clone)
; F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file through a read-only descriptor.
(deny system-fcntl (fcntl-command 80 110))
`
