package main

import (
	"fmt"
	"log"

	"example.org/spoold/internal/barcode"
)

func main() {
	for _, want := range []string{"2012345678910", "2000000000060", "2000000000015", "2000000000138", "2098765432103"} {
		if got, err := barcode.EAN13(want[:12]); err != nil || got != want {
			log.Fatalf("got %s, %v; expected %s", got, err, want)
		}
	}
	if _, err := barcode.EAN13("2000"); err == nil {
		log.Fatal("a short item number was accepted")
	}
	fmt.Println("every check has passed")
}
