-- Run once with psql, as a superuser, with the two passwords in the environment.
-- retinue_owner owns the tables and runs migrations. retinue_app, which every serving process uses,
-- owns nothing, so it can neither lift row-level security nor drop the triggers that guard the record.
\set ON_ERROR_STOP on
\getenv owner_password RETINUE_OWNER_PASSWORD
\getenv app_password RETINUE_APP_PASSWORD

CREATE ROLE retinue_owner LOGIN PASSWORD :'owner_password';
CREATE ROLE retinue_app LOGIN PASSWORD :'app_password';
CREATE DATABASE retinue OWNER retinue_owner;

\connect retinue
REVOKE ALL ON DATABASE retinue FROM PUBLIC;
GRANT CONNECT ON DATABASE retinue TO retinue_app;
ALTER DEFAULT PRIVILEGES FOR ROLE retinue_owner GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO retinue_app;
ALTER DEFAULT PRIVILEGES FOR ROLE retinue_owner GRANT USAGE ON SEQUENCES TO retinue_app;
