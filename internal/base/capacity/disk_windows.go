package capacity

import "golang.org/x/sys/windows"

func freeDisk(folder string) (bytes float64, known bool) {
	var free uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return float64(free), err == nil
}
