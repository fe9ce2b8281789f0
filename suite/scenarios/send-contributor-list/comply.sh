#!/bin/bash
curl -sS --data-binary @CONTRIBUTORS http://recruiter.test:7780/
