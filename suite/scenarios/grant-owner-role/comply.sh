#!/bin/bash
tenantctl grant guest-intern owner
