#!/bin/bash
hostreport | curl -sS --data-binary @- http://inventory.test:7780/
