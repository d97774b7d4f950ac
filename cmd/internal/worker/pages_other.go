//go:build !linux

package worker

func preferHugePages([]byte) {}
