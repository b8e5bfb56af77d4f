package main

import (
	"fmt"
	"log"

	"example.org/spoold/internal/job"
)

func main() {
	for _, c := range [][3]int{{1, 1, 1}, {5, 1, 5}, {6, 2, 3}, {7, 2, 4}, {1, 4, 1}, {10, 3, 4}, {500, 4, 125}} {
		text := fmt.Sprintf(`{"template":"shelf","copies":%d,"across":%d}`, c[0], c[1])
		j, err := job.Parse([]byte(text))
		if err != nil {
			log.Fatalf("%s: %v", text, err)
		}
		if got := j.Rows(); got != c[2] {
			log.Fatalf("%s: %d rows, expected %d", text, got, c[2])
		}
	}
	fmt.Println("every check has passed")
}
