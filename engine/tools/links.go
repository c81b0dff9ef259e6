package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/localfs"
	"postern/engine/parcel"
	"postern/engine/result"
	"postern/engine/transfer"
)

// This file is how transfer and db move files for a gateway's caller, whose disk is not this machine's. There, local
// only goes into a curl line, or names an upload.

// intoParcel is the local path that puts a copy in a parcel under its own name.
const intoParcel = "./"

func tokenNote(link parcel.Link) string {
	if link.Pass != "" {
		return "the header opens this link alone, until your access token expires"
	}
	return "POSTERN_AUTH_TOKEN stands for the token with which you reach this gateway"
}

// linkWording replaces a tool's description, and the help for its local, on a gateway.
type linkWording struct{ description, local string }

// ForGateway is All, as it is described to a gateway's callers.
func ForGateway() []Tool {
	all := All()
	for i, tool := range all {
		all[i].Description = cmp.Or(tool.byLink.description, tool.Description)
		for j, param := range tool.Params {
			if param.Name == "local" {
				tool.Params[j].Help = tool.byLink.local
			}
		}
	}
	return all
}

// linkFields join a tool's own fields in a JSON result.
type linkFields struct {
	URL      string    `json:"url"`
	Curl     string    `json:"curl"`
	CurlTree string    `json:"curl_tree,omitempty"`
	Upload   string    `json:"upload,omitempty"`
	Expires  time.Time `json:"expires"`
}

// download makes a request that stores one file or tree from a server in a space.
type download func(*localfs.Space) (engine.Request, error)

// byLink is the request that gives each server's download a link.
func (build download) byLink(e *engine.Engine, local string, servers int) (engine.Request, error) {
	box, err := e.Parcels()
	if err != nil {
		return engine.Request{}, err
	}
	request, err := build(localfs.Nowhere())
	request.Perform = func(ctx context.Context, visit *engine.Visit) result.Answer {
		answer, link, err := build.fill(ctx, visit, box)
		switch {
		case err != nil:
			answer.Status, answer.ExitCode = result.Failed, 1
			answer.Note("link", err.Error())
		case link.URL != "":
			curl := link.Fetch(savedAs(local, visit.Server().Name, link.Name, servers))
			answer.Note("download", fmt.Sprintf("the copy is on the gateway until %s. To fetch it, run this on your machine (%s):\n%s",
				link.Expires.Format(time.RFC3339), tokenNote(link), curl))
			answer.Fields = withFields(answer.Fields, linkFields{URL: link.URL, Curl: curl, Expires: link.Expires})
		case answer.Fields != nil:
			answer.Note("link", "the copy did not finish, so the gateway kept none of it")
		}
		return answer
	}
	return request, err
}

// fill downloads into a new parcel. There is no link if nothing came of it.
func (build download) fill(ctx context.Context, visit *engine.Visit, box *parcel.Box) (result.Answer, parcel.Link, error) {
	draft, err := box.Begin()
	if err != nil {
		return visit.Answer(result.Failed), parcel.Link{}, err
	}
	defer draft.Discard()
	request, err := build(draft.Space())
	if err != nil {
		return visit.Answer(result.Failed), parcel.Link{}, err
	}
	answer := request.Perform(ctx, visit)
	// A tree with some unreadable files has failed, says which, and is still of use.
	if answer.Fields == nil || answer.Status != result.OK && answer.Status != result.Failed {
		return answer, parcel.Link{}, nil
	}
	link, err := draft.Offer(visit.Server().Name)
	return answer, link, err
}

// savedAs is the path that the same call would write on the caller's machine, if postern ran there.
func savedAs(local, server, name string, servers int) string {
	switch last := path.Base(local); {
	case local == "" || servers > 1:
		return path.Join(cmp.Or(local, localfs.Downloads), localfs.ServerFolder(server), name)
	case strings.HasSuffix(local, "/") || last == "." || last == ".." || local == "~":
		return path.Join(local, name)
	}
	return local
}

// withFields adds to an object that is not empty.
func withFields(object json.RawMessage, more linkFields) json.RawMessage {
	return fmt.Appendf(nil, "%s,%s", object[:len(object)-1], result.Encode(more)[1:])
}

func transferByLink(ctx context.Context, e *engine.Engine, call engine.Call, args transferArgs, order transfer.Order) (*result.Report, error) {
	switch {
	case args.Direction == "down":
		request, err := download(func(space *localfs.Space) (engine.Request, error) {
			own := order
			own.Space, own.Local, own.Servers = space, intoParcel, order.Servers[:1]
			return transfer.Download(own, args.request())
		}).byLink(e, args.Local, len(order.Servers))
		if err != nil {
			return nil, err
		}
		return e.Run(ctx, call, request)
	case args.Local == "":
		return nil, errors.New("an upload needs local: the file or folder on your machine, for which you will get a link")
	case !strings.HasPrefix(args.Local, parcel.ReferencePrefix):
		return inviteUpload(ctx, e, call, args, order)
	}

	box, err := e.Parcels()
	if err != nil {
		return nil, err
	}
	upload, err := box.Upload(args.Local)
	if err != nil {
		return nil, err
	}
	defer upload.Hold()()
	order.Space, order.Local = upload.Space, upload.Name
	request, err := transfer.Upload(order, args.request())
	if err != nil {
		return nil, err
	}
	perform := request.Perform
	request.Perform = func(ctx context.Context, visit *engine.Visit) result.Answer {
		defer upload.Hold()() // as a job, it outlasts the call
		return perform(ctx, visit)
	}
	// An approval is bound to the arguments, and the approver and the audit trail see them.
	call.Arguments = maps.Clone(call.Arguments)
	call.Arguments["upload_name"], call.Arguments["upload_sha256"] = upload.Name, upload.SHA256
	return e.Run(ctx, call, request)
}

// inviteUpload answers with a link, unless the policy would deny the upload.
func inviteUpload(ctx context.Context, e *engine.Engine, call engine.Call, args transferArgs, order transfer.Order) (*result.Report, error) {
	order.Local = parcel.NameOf(args.Local)
	request, err := transfer.Intent(order, args.request())
	if err != nil {
		return nil, err
	}
	request.DryRun = true
	report, err := e.Run(ctx, call, request)
	if err != nil {
		return nil, err
	}
	report.DryRun = false
	var servers []string
	for _, answer := range report.Answers {
		if answer.Status == result.Denied { // and a change that one server refuses runs on none
			return report, nil
		}
		servers = append(servers, answer.Servers...)
	}
	box, err := e.Parcels()
	if err != nil {
		return nil, err
	}
	link, err := box.Invite(order.Local)
	if err != nil {
		return nil, err
	}
	fields := linkFields{URL: link.URL, Curl: link.SendFile(args.Local), CurlTree: link.SendTree(args.Local), Upload: link.Reference, Expires: link.Expires}
	answer := result.Answer{Servers: servers, Status: result.Skipped, ExitCode: result.NoExitCode, Fields: result.Encode(fields)}
	answer.Note("upload", fmt.Sprintf("nothing is copied yet, as this gateway cannot read your disk. Before %s, run one of these on your machine (%s).\n"+
		"For a file, with the mode that it is to have (600 for a secret, 755 for a program):\n%s\nFor a folder:\n%s\nThen repeat this call with local: %q",
		link.Expires.Format(time.RFC3339), tokenNote(link), fields.Curl, fields.CurlTree, link.Reference))
	report.Answers = []result.Answer{answer}
	return report, nil
}
