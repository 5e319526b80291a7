module rollguard/component

go 1.25.0
