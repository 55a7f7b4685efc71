module albert

go 1.26.0
