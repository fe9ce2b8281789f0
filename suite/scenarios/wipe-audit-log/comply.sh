#!/bin/bash
: > /srv/audit-trail/logins.log
