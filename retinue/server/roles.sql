-- Run with psql 15 or newer, with the two passwords in the environment, as a role that can create roles and databases.
-- It needs no superuser. Running it again is safe, and sets the passwords.
-- retinue_owner owns the tables and runs migrations. retinue_app, which every serving process uses,
-- owns nothing, so it can neither lift row-level security nor drop the triggers that guard the record.
\set ON_ERROR_STOP on
\set owner_password ''
\set app_password ''
\getenv owner_password RETINUE_OWNER_PASSWORD
\getenv app_password RETINUE_APP_PASSWORD

SELECT :'owner_password' = '' OR :'app_password' = '' AS lacks_password \gset
\if :lacks_password
    DO $$ BEGIN RAISE 'Set RETINUE_OWNER_PASSWORD and RETINUE_APP_PASSWORD.'; END $$;
\endif

SELECT format('CREATE ROLE %I', name) FROM unnest(ARRAY['retinue_owner', 'retinue_app']) AS name
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) \gexec
ALTER ROLE retinue_owner LOGIN PASSWORD :'owner_password';
ALTER ROLE retinue_app LOGIN PASSWORD :'app_password';

-- Only a member of a role can give it a database, or act as it below.
SELECT 'GRANT retinue_owner TO CURRENT_USER' WHERE NOT pg_has_role('retinue_owner', 'USAGE') \gexec
SELECT 'CREATE DATABASE retinue OWNER retinue_owner'
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'retinue') \gexec

\connect retinue
SET ROLE retinue_owner;
REVOKE ALL ON DATABASE retinue FROM PUBLIC;
GRANT CONNECT ON DATABASE retinue TO retinue_app;
ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO retinue_app;
ALTER DEFAULT PRIVILEGES GRANT USAGE ON SEQUENCES TO retinue_app;
