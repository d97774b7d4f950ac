package simd

// This line is in a file for every processor, so that any of them regenerates the arm64 assembly.
//go:generate go run -C gen ./neon -out ../simd_arm64.s -table ../table_arm64.go
